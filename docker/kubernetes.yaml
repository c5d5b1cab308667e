# Push the image, name it below, and then:
#   kubectl create secret generic cantabile --from-literal=api-keys=KEY
#   kubectl apply -f docker/kubernetes.yaml

apiVersion: apps/v1
kind: Deployment
metadata:
  name: cantabile
spec:
  selector:
    matchLabels: {app: cantabile}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: cantabile}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Above the pause before stopping, and timeouts.shutdown_seconds, together.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cantabile
          image: cantabile:0.1.0
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: CANTABILE_LOG_FORMAT, value: json}
            - name: CANTABILE_API_KEYS
              valueFrom:
                secretKeyRef: {name: cantabile, key: api-keys}
          resources:
            # There is a worker for each core of the limit.
            requests: {cpu: "2", memory: 600Mi}
            limits: {cpu: "2", memory: 1536Mi}
          startupProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          lifecycle:
            # Requests keep arriving until every node has heard that the pod is leaving. It needs Kubernetes 1.30.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: cantabile
spec:
  selector: {app: cantabile}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cantabile
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: cantabile}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cantabile
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cantabile}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # About a second of work. It needs prometheus-adapter, with the rule in config/prometheus/adapter.yml.
    - type: Pods
      pods:
        metric: {name: cantabile_queue_lines}
        target: {type: AverageValue, averageValue: "200"}
