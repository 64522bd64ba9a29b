-- invidx_highlight and invidx_snippet
\pset format unaligned
\pset tuples_only on
SELECT invidx_highlight('<b>Tom & "Jerry''s"</b>', 'tom b');
SELECT invidx_highlight('<b>Tom</b> & Jerry', 'tom', '<em>', '</em>', escape => false);
SELECT invidx_highlight(NULL, 'a') IS NULL, invidx_highlight('', 'a'), invidx_highlight('a < b', '');

SELECT invidx_highlight(body, invidx_query(query, analyzer => analyzer, synonyms => '[["df", "data frame"]]'), '[', ']', false)
FROM (VALUES
    ('Große Straße', 'strasse', 'standard'),
    ('a mixed model, mixed up', '"mixed model"', 'standard'),
    ('a b a b a', '"a b a"', 'standard'),
    ('cats and dogs', 'cats birds -dogs', 'standard'),
    ('regression regret', 'regress*', 'standard'),
    ('regression digression', 'regresion~', 'standard'),
    ('a data frame, a df, data', 'df', 'standard'),
    ('水果汁，水果，果', '果', 'standard'),
    ('我喜欢水果汁 3月份', '欢水果 3月', 'standard'),
    ('酒店的早餐很好', '酒店早餐', 'chinese'),
    ('He runs; theories of mind', 'running "theory in mind"', 'english, stopwords'),
    ('getUserName', 'user', 'camel'),
    ('getUserName setName', 'getusername set*', 'camel'),
    ('getUserName', 'getu*', 'camel'),
    ('<p title="café">caf&eacute; <b>au</b> lait</p>', '"cafe au lait"', 'html')
) cases (body, query, analyzer);

-- The passage with the most distinct terms, cut between words.
SELECT max_chars, invidx_snippet('cat cat cat one two three four five cat & dog six seven eight nine', 'cat dog',
    '[', ']', max_chars => max_chars, ellipsis => '…')
FROM unnest(ARRAY[2, 9, 24, 200]) max_chars;
SELECT invidx_snippet('one two three four', query, max_chars => 12) FROM unnest(ARRAY['none', 'one', 'four']) query;
SELECT invidx_snippet('一二三四五六七八九十', '六', max_chars => 5);
SELECT invidx_snippet('a', 'a', max_chars => 0);

-- A long phrase that occurs everywhere costs no more than its occurrences.
SELECT length(invidx_highlight(repeat('a ', 100000), invidx_query(repeat('a ', 20), 'phrase'))),
    invidx_snippet(repeat('a ', 100000) || 'b', 'a b', '[', ']', max_chars => 5);
