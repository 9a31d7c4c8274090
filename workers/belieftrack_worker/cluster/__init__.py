"""Kafka as every command sees it: the connection, the topics and the records in them."""
