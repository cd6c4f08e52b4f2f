package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/reference"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	component = "baseline"
	// As in Stateward, which adds writers only once more than 10,000 wait.
	eventWriters = 4
	queuedEvents = 20000
)

type announcer interface {
	Event(object runtime.Object, eventType, reason, message string)
}

// eventQueue writes every Event behind the workers' backs. The recorder of client-go has one writer and a queue of
// 1,000, so in a burst of 10,000 objects it drops five Events in six.
type eventQueue struct {
	client.Client
	waiting chan *corev1.Event
}

func newEventQueue(kube client.Client) *eventQueue {
	return &eventQueue{kube, make(chan *corev1.Event, queuedEvents)}
}

func (q *eventQueue) Event(object runtime.Object, eventType, reason, message string) {
	involved, err := reference.GetReference(q.Scheme(), object)
	if err != nil {
		ctrl.Log.Error(err, "no Event")
		return
	}
	now := metav1.NewTime(time.Now())
	q.waiting <- &corev1.Event{
		ObjectMeta:          metav1.ObjectMeta{Namespace: involved.Namespace, Name: fmt.Sprintf("%s.%x", involved.Name, now.UnixNano())},
		InvolvedObject:      *involved,
		Type:                eventType,
		Reason:              reason,
		Message:             message,
		Source:              corev1.EventSource{Component: component},
		ReportingController: component,
		FirstTimestamp:      now,
		LastTimestamp:       now,
		Count:               1,
	}
}

func (q *eventQueue) Start(ctx context.Context) error {
	for range eventWriters {
		go func() {
			for event := range q.waiting {
				if err := q.Create(ctx, event); err != nil && ctx.Err() == nil {
					ctrl.Log.Error(err, "no Event")
				}
			}
		}()
	}
	<-ctx.Done()
	return nil
}
