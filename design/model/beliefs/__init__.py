"""Nodal types and beliefs about them: from what a user states (`spec`) to Dirichlets (`kinds`)."""
