"""Time-to-event models. Everywhere, a customer is at risk at time t if entry < t ≤ duration:
one who is censored at t still counts when others leave at t."""
