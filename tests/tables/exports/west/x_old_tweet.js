window.YTD.tweet.part0 = [
{"id_str": "1", "display_text_range": ["0", "28"], "favorite_count": "3", "created_at": "Fri Mar 15 09:30:00 +0000 2024", "full_text": "First loaf out of the oven 😍"},
{"id_str": "2", "display_text_range": ["0", "28"], "favorite_count": "3", "created_at": "Fri Mar 15 09:30:00 +0000 2024", "full_text": "The kiln cracked two bowls 😢"}
]
