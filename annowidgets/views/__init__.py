"""Plain records of a task, a worker, a card and the status, for widgets, still views and reports."""
