title: Copilot SDK runtime
minimumVersion: 1.0.102
upgradeCommand: pip install --upgrade github-copilot-sdk
tools:
  ask_user: { access: turn, note: "Asks a question. Offered only with `ask_user=`" }
withheld:
  "*": Every other tool of its own
