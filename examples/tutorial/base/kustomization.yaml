resources:
- web.yaml
- mailer.yaml
- db.yaml
