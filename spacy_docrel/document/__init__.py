"""What a document is: its text, sentences, words, mentions, entities and relations."""
