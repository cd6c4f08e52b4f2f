package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "resource.streamnative.io", Version: "v1alpha1"}

func addToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(groupVersion, &PulsarTenant{}, &PulsarTenantList{}, &PulsarConnection{}, &PulsarConnectionList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
}

// PulsarTenant has only the fields that the benchmark sets.
type PulsarTenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Name          string `json:"name"`
		ConnectionRef struct {
			Name string `json:"name"`
		} `json:"connectionRef"`
		AdminRoles      []string `json:"adminRoles,omitempty"`
		AllowedClusters []string `json:"allowedClusters,omitempty"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64              `json:"observedGeneration,omitempty"`
		Conditions         []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

func (t *PulsarTenant) DeepCopy() *PulsarTenant {
	out := *t
	t.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Spec.AdminRoles = slices.Clone(t.Spec.AdminRoles)
	out.Spec.AllowedClusters = slices.Clone(t.Spec.AllowedClusters)
	out.Status.Conditions = slices.Clone(t.Status.Conditions)
	return &out
}

func (t *PulsarTenant) DeepCopyObject() runtime.Object { return t.DeepCopy() }

type PulsarTenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []PulsarTenant `json:"items"`
}

func (l *PulsarTenantList) DeepCopyObject() runtime.Object {
	out := &PulsarTenantList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return out
}

type PulsarConnection struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		AdminServiceURL string `json:"adminServiceURL"`
	} `json:"spec"`
}

func (c *PulsarConnection) DeepCopy() *PulsarConnection {
	out := *c
	c.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	return &out
}

func (c *PulsarConnection) DeepCopyObject() runtime.Object { return c.DeepCopy() }

type PulsarConnectionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []PulsarConnection `json:"items"`
}

func (l *PulsarConnectionList) DeepCopyObject() runtime.Object {
	out := &PulsarConnectionList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return out
}
