"""Layout and painting of tagged and styled text in Qt documents."""
