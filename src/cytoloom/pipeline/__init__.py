"""An experiment as a whole: its config, its jobs, and what each job's result depends on."""
