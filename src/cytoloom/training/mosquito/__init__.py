"""Train the networks that find the window and the mosquitoes."""
