"""The console on screen: the transcript, the prompt and its completion."""
