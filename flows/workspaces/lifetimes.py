"""How long things last. Apart from the models, so that the command line can show them without Django."""

TOKEN_DAYS = 90
LONGEST_TOKEN_DAYS = 730
INVITATION_DAYS = 7
LONGEST_INVITATION_DAYS = 30
PASSWORD_LINK_DAYS = 1
CONTACT_CODE_MINUTES = 15
