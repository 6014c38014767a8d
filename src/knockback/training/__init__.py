"""Self-play PPO: settings, rollouts, updates, the league and run folders."""
