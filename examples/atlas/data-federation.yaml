apiVersion: atlas.mongodb.com/v1
kind: AtlasDataFederation
metadata:
  name: reports
spec:
  projectRef:
    name: shop
  name: reports
  dataProcessRegion:
    cloudProvider: AWS
    region: DUBLIN_IRL
  privateEndpoints:
    - endpointId: vpce-0123456789abcdef0
  storage:
    stores:
      - name: live
        provider: atlas
        clusterName: orders
    databases:
      - name: sales
        collections:
          - name: orders
            dataSources:
              - storeName: live
                database: orders
                collection: placed
