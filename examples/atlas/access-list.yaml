# These entries join the project's own and those typed into the console.
apiVersion: atlas.mongodb.com/v1
kind: AtlasIPAccessList
metadata:
  name: office
spec:
  projectRef:
    name: shop
  entries:
    - ipAddress: 198.51.100.7
      comment: The office's gateway
