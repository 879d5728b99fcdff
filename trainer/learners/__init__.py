"""What is learned for one category at a time: rules and cues."""
