"""Tables, figures and the replay player. They only read results."""
