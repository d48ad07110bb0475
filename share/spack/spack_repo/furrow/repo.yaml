repo:
  namespace: furrow
  api: v2.0
