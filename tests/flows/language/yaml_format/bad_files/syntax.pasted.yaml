```yaml
kind: Flow
```
---
// Exported
{
  "kind": "Flow"
}
---
kind: Flow
spec: {}
