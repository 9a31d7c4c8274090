# Needs KEDA. For TLS or SASL, give the Kafka trigger an `authenticationRef`.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: belieftrack
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: belieftrack}
  minReplicaCount: 2
  maxReplicaCount: 12 # the number of partitions
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change of size pauses live calls for a rebalance, so shrink slowly.
        scaleDown:
          stabilizationWindowSeconds: 900
          policies:
            - {type: Pods, value: 1, periodSeconds: 300}
  triggers:
    # Lag of the committed offsets, for each worker. Offsets are committed every few seconds,
    # so a busy worker that is keeping up shows a few thousand.
    - type: kafka
      metadata:
        bootstrapServers: set by kustomization.yaml
        consumerGroup: set by kustomization.yaml
        lagThreshold: "10000"
        offsetResetPolicy: earliest
    # Lag grows only once calls are waiting. CPU adds a worker before that.
    - type: cpu
      metricType: Utilization
      metadata: {value: "60"}
