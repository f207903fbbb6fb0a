"""For the classroom: lessons, sessions, presentation and exports, over any panel."""
