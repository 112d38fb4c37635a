"""`iacp demo`: scripted agents on the real SDK and a throwaway hub, once without coordination and once with it."""
