version: 1
trials:
  - name: no default
    edits: {"int(reply or 0)": "reply and int(reply)"}
    says: counts as 0
