window.YTD.note_tweet.part0 = [
{"noteTweet": {"noteTweetId": "1", "updatedAt": "2024-04-01T00:00:00Z", "createdAt": "2024-03-15T09:30:00Z", "core": {"text": "First loaf out of the oven 😍"}}},
{"noteTweet": {"noteTweetId": "2", "updatedAt": "2024-04-01T00:00:00Z", "createdAt": "2024-03-15T09:30:00Z", "core": {"text": "The kiln cracked two bowls 😢"}}}
]
