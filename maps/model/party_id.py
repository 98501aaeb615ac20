"""The identifier of a party, which keys its state and its knowledge."""

PartyId = str
FIRST_PARTY: PartyId = "1"
