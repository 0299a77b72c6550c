-- The roll table. Keep abandoned games in. ORDER BY is optional, but saves a pass through scratch files.
SELECT r.game_id, r.turn AS roll_index, r.seat, r.die1, r.die2, g.dice_mode AS rule,
       r.user_id AS player_id, r.created_at AS rolled_at, g.ended_at IS NOT NULL AS completed
FROM rolls r JOIN games g ON g.id = r.game_id
ORDER BY r.game_id, r.turn
