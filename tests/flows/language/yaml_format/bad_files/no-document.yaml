# Nothing here yet.
---
