password: chosen-by-the-user
