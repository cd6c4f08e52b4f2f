package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

const finalizer = "cloud.streamnative.io/finalizer"

type reconciler struct {
	client.Client
	events announcer
	http   *http.Client
	resync time.Duration
}

type tenantInfo struct {
	AdminRoles      []string `json:"adminRoles"`
	AllowedClusters []string `json:"allowedClusters"`
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var tenant PulsarTenant
	if err := r.Get(ctx, request.NamespacedName, &tenant); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var connection PulsarConnection
	key := client.ObjectKey{Namespace: tenant.Namespace, Name: tenant.Spec.ConnectionRef.Name}
	if err := r.Get(ctx, key, &connection); err != nil {
		return ctrl.Result{}, err
	}
	address := connection.Spec.AdminServiceURL + "/admin/v2/tenants/" + url.PathEscape(tenant.Spec.Name)

	if !tenant.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.finalize(ctx, &tenant, address)
	}
	if before := tenant.DeepCopy(); controllerutil.AddFinalizer(&tenant, finalizer) {
		if err := r.Patch(ctx, &tenant, lockedMerge(before)); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := r.converge(ctx, &tenant, address); err != nil {
		return ctrl.Result{}, err
	}
	// Edits go ahead of resyncs.
	priority := handler.LowPriority
	return ctrl.Result{RequeueAfter: wait.Jitter(r.resync*9/10, 0.22), Priority: &priority}, r.markReady(ctx, &tenant)
}

func (r *reconciler) converge(ctx context.Context, tenant *PulsarTenant, address string) error {
	wanted := tenantInfo{tenant.Spec.AdminRoles, tenant.Spec.AllowedClusters}
	var live tenantInfo
	found, err := r.call(ctx, http.MethodGet, address, nil, &live)
	if err != nil {
		return err
	}
	if found && slices.Equal(live.AdminRoles, wanted.AdminRoles) && slices.Equal(live.AllowedClusters, wanted.AllowedClusters) {
		return nil
	}
	method, reason := http.MethodPut, "Created"
	if found {
		method, reason = http.MethodPost, "Updated"
	}
	if _, err := r.call(ctx, method, address, &wanted, nil); err != nil {
		return err
	}
	r.announce(ctx, tenant, reason)
	return nil
}

func (r *reconciler) markReady(ctx context.Context, tenant *PulsarTenant) error {
	before := tenant.DeepCopy()
	tenant.Status.ObservedGeneration = tenant.Generation
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Reconciled", ObservedGeneration: tenant.Generation}
	if !meta.SetStatusCondition(&tenant.Status.Conditions, ready) {
		return nil
	}
	return r.Status().Patch(ctx, tenant, client.MergeFrom(before))
}

func (r *reconciler) finalize(ctx context.Context, tenant *PulsarTenant, address string) error {
	before := tenant.DeepCopy()
	if !controllerutil.RemoveFinalizer(tenant, finalizer) {
		return nil
	}
	if _, err := r.call(ctx, http.MethodDelete, address, nil, nil); err != nil {
		return err
	}
	r.announce(ctx, tenant, "Deleted")
	return client.IgnoreNotFound(r.Patch(ctx, tenant, lockedMerge(before)))
}

func (r *reconciler) announce(ctx context.Context, tenant *PulsarTenant, reason string) {
	message := reason + " tenant " + tenant.Spec.Name
	ctrl.LoggerFrom(ctx).Info(message)
	r.events.Event(tenant, corev1.EventTypeNormal, reason, message)
}

// lockedMerge names the version that was read, because a merge patch replaces the whole list of finalizers.
func lockedMerge(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}

// call reports whether the broker knows the tenant.
func (r *reconciler) call(ctx context.Context, method, address string, in, out *tenantInfo) (bool, error) {
	var body io.Reader
	if in != nil {
		encoded, err := json.Marshal(in)
		if err != nil {
			return false, err
		}
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return false, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.http.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return false, err
	case response.StatusCode == http.StatusNotFound && (method == http.MethodGet || method == http.MethodDelete):
		return false, nil
	case response.StatusCode >= 300:
		return false, fmt.Errorf("%s %s: %s", method, address, response.Status)
	case out != nil:
		return true, json.Unmarshal(reply, out)
	}
	return true, nil
}
