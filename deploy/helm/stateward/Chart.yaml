apiVersion: v2
name: stateward
description: Keeps MongoDB Atlas, Apache Pulsar, HashiCorp Vault and Netris resources equal to their custom resources
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
