"""What neorec learns from: a log of events, and what is known of users and movies."""
