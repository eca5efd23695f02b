"""Solutions and advice for dream poker, worked out when they are asked for."""
