# One direction: it tells the brokers behind `pulsar` how to reach the cluster behind `pulsar-remote`.
# For messages to flow back, make a second one with the two connections swapped.
apiVersion: resource.streamnative.io/v1alpha1
kind: PulsarGeoReplication
metadata:
  name: to-remote
spec:
  connectionRef:
    name: pulsar
  destinationConnectionRef:
    name: pulsar-remote
  # For when the brokers reach the destination at another address than the operator does:
  # clusterParamsOverride:
  #   brokerServiceURL: pulsar://broker.remote.example:6650
