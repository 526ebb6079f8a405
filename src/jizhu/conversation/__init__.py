"""What happens in a conversation: waking up, hearing a message and recalling for it."""
