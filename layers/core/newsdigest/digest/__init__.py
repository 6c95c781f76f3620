"""From issues to the e-mail: items, stories, the editor and rendering."""
