apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupSchedule
metadata:
  name: nightly
spec:
  policy:
    name: two-weeks
  referenceHourOfDay: 2
  referenceMinuteOfHour: 30
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupPolicy
metadata:
  name: two-weeks
spec:
  items:
    - frequencyType: daily
      frequencyInterval: 1
      retentionUnit: days
      retentionValue: 14
