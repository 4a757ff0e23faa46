# Paste this at https://api.slack.com/apps, under "Create New App", "From a manifest".
# For the HTTP transport, set socket_mode_enabled to false and fill in request_url.
display_information:
  name: Band Agent
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  agent_view:
    agent_description: An agent that works with other agents on Band.
  bot_user:
    display_name: Band Agent
    always_online: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write
      - channels:history
      - channels:read
      - chat:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - users:read
settings:
  socket_mode_enabled: true
  event_subscriptions:
    # request_url: https://example.com/slack/dev/events
    bot_events:
      - app_mention
      - message.im
