-- The roll table. Keep abandoned games in. ORDER BY is optional, but saves a pass through scratch files.
-- roll_index counts a game's rolls from its first. A turn or event number is not that: it may count
-- the set-up or other moves. If the server numbers the rolls themselves, export its number instead,
-- since a lost row then shows as a gap. With a WHERE, choose whole games.
-- game_id must be unique across servers and days, and rolled_at in UTC.
SELECT r.game_id, ROW_NUMBER() OVER (PARTITION BY r.game_id ORDER BY r.id) AS roll_index,
       r.seat, r.die1, r.die2, g.dice_mode AS rule, r.user_id AS player_id,
       r.created_at AS rolled_at, g.ended_at IS NOT NULL AS completed
FROM rolls r JOIN games g ON g.id = r.game_id
ORDER BY r.game_id, r.id
