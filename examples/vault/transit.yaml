# Mounted at managed/transit_engine/<namespace>/payments.
apiVersion: heist.youniqx.com/v1alpha1
kind: VaultTransitEngine
metadata:
  name: payments
---
apiVersion: heist.youniqx.com/v1alpha1
kind: VaultTransitKey
metadata:
  name: card-numbers
spec:
  engine: payments
  type: aes256-gcm96
  # Set in place, and for good:
  # exportable: true
  # Makes deletion wait, also that of the engine:
  # deleteProtection: true
---
apiVersion: heist.youniqx.com/v1alpha1
kind: VaultTransitKey
metadata:
  name: receipts
spec:
  engine: payments
  type: ed25519
  minimumDecryptionVersion: 1
