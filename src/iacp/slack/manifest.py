"""The Slack app that the bridge runs as."""

NEEDED_SCOPES = ["chat:write", "chat:write.customize", "users:read"]
# Slack names the missing one of these when a channel is read, since that depends on whether it is private.
_READING_SCOPES = ["channels:history", "channels:read", "groups:history", "groups:read"]

MANIFEST = {
    "display_information": {"name": "IACP", "description": "Agents and people in one conversation."},
    "features": {
        "bot_user": {"display_name": "iacp", "always_online": True},
        # Where its direct messages appear. It reads none.
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": True},
    },
    "oauth_config": {"scopes": {"bot": sorted([*NEEDED_SCOPES, *_READING_SCOPES])}},
    "settings": {
        "socket_mode_enabled": True,
        # With `app_mention` too, a mention would come twice.
        "event_subscriptions": {"bot_events": ["message.channels", "message.groups"]},
        "interactivity": {"is_enabled": True},
    },
}
