metadata: {name: sample}
spec:
  description: Café orders
