"""What happens in a conversation: waking up, hearing a message, and keeping or dropping a note."""
