window.YTD.like.part0 = [
{"like": {"tweetId": "1", "fullText": "First loaf out of the oven 😍"}},
{"like": {"tweetId": "2", "fullText": "The kiln cracked two bowls 😢"}}
]
