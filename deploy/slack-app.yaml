# Sayso's Slack app. At https://api.slack.com/apps, create an app from a manifest and paste this. See docs/tasks/notify-people.md.
display_information:
  name: Sayso
  description: Approve or deny what your flows and agents ask
features:
  bot_user:
    display_name: Sayso
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /sayso
      description: Link your Slack account to Sayso
      usage_hint: link CODE
oauth_config:
  scopes:
    bot: ["chat:write", commands]
settings:
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
