// The benchmark's baseline: a controller-runtime controller that keeps Pulsar tenants equal to PulsarTenants.
package main

import (
	"context"
	"errors"
	"flag"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// Stateward's concurrency for one Pulsar connection.
const tunedWorkers = 64

var (
	tuned          = flag.Bool("tuned", false, "64 workers, no client throttling, kept-alive connections, a leaner cache and no dropped Events")
	resync         = flag.Duration("resync-interval", 10*time.Minute, "between looks at a tenant at rest")
	healthAddress  = flag.String("health-address", "0", "serve /readyz here")
	metricsAddress = flag.String("metrics-address", "0", "serve /metrics here")
)

func main() {
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if err := run(); err != nil {
		ctrl.Log.Error(err, "stopped")
		os.Exit(1)
	}
}

func run() error {
	scheme := runtime.NewScheme()
	if err := clientgoscheme.AddToScheme(scheme); err != nil {
		return err
	}
	addToScheme(scheme)

	config := ctrl.GetConfigOrDie()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	options := ctrl.Options{
		Scheme:                        scheme,
		Metrics:                       metricsserver.Options{BindAddress: *metricsAddress},
		HealthProbeBindAddress:        *healthAddress,
		LeaderElection:                true,
		LeaderElectionID:              "baseline",
		LeaderElectionNamespace:       "default",
		LeaderElectionReleaseOnCancel: true,
	}
	var workers controller.Options
	if *tuned {
		config.QPS = -1
		workers.MaxConcurrentReconciles = tunedWorkers
		transport.MaxIdleConnsPerHost = tunedWorkers
		options.Cache.DefaultTransform = cache.TransformStripManagedFields()
	}

	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := addReadiness(mgr); err != nil {
		return err
	}
	var events announcer = mgr.GetEventRecorderFor(component)
	if *tuned {
		queue := newEventQueue(mgr.GetClient())
		if err := mgr.Add(queue); err != nil {
			return err
		}
		events = queue
	}
	// Its own writes to the finalizer and the status start no second pass. Deletion raises the generation.
	err = ctrl.NewControllerManagedBy(mgr).
		For(&PulsarTenant{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(workers).
		Complete(&reconciler{
			Client: mgr.GetClient(),
			events: events,
			http:   &http.Client{Transport: transport, Timeout: 30 * time.Second},
			resync: *resync,
		})
	if err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

// addReadiness makes /readyz wait for the lease and the tenants' cache.
func addReadiness(mgr ctrl.Manager) error {
	var ready atomic.Bool
	err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		_, err := mgr.GetCache().GetInformer(ctx, &PulsarTenant{})
		ready.Store(err == nil)
		return err
	}))
	if err != nil {
		return err
	}
	return mgr.AddReadyzCheck("synced", func(*http.Request) error {
		if !ready.Load() {
			return errors.New("not synced")
		}
		return nil
	})
}
