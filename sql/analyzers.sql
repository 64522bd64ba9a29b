-- What each analyzer makes of a text.
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION pg_temp.words(body text, analyzer text DEFAULT 'standard') RETURNS text
LANGUAGE sql AS $$ SELECT string_agg(word, ' ') FROM invidx_tokenize(body, analyzer) $$;
CREATE FUNCTION pg_temp.places(body text, analyzer text DEFAULT 'standard') RETURNS text
LANGUAGE sql AS $$
    SELECT string_agg(format('%s:%s=%s', pos, word, substr(body, start_char, end_char - start_char + 1)), ' ')
    FROM invidx_tokenize(body, analyzer) $$;

-- standard
SELECT pg_temp.words(body) FROM unnest(ARRAY[
    'snake_case a.b-c/d@e it''s don´t', 'C++ c# C++11 Ｃ＋＋ 1# ab++ c+ é#',
    'Straße STRASSE １０ ﬁn x² ⓐⓑ Java™ 1½', 'campaña Łódź Işık İstanbul Æon Άλφα ΟΔΟΣ οδός',
    'йод हिन्दी', U&'cafe\0301 so\00ADft \FEFFmark =\0338', '倒排索引，果 3月份 ｶﾞｷﾞ 한국어 ภาษา',
    U&'\1112\1161\11AB \304B\3099', 'ripe🍐🍐 👍🏽 👨‍👩‍👧 🇩🇪🇫🇷 ❤️ ©']) body;
SELECT pg_temp.places('Große 水果汁, ﬁx 果 end');
SELECT count(*) FROM invidx_tokenize(' ,. ');
SELECT * FROM invidx_words('b a B 水果水果') ORDER BY word COLLATE "C";

-- Options
SELECT analyzer, pg_temp.words(U&'Große École \FEFF繁體中文 x--y', analyzer) FROM unnest(ARRAY[
    'whitespace', 'keep_case', 'keep_accents', 'keep_case, keep_accents', 'simplified', 'chinese']) analyzer;
SELECT pg_temp.words(U&'a\00A0b\3000c\000Ad', 'whitespace');
SELECT pg_temp.places('The dogs are Running', analyzer)
FROM unnest(ARRAY['english', 'stopwords', 'english, stopwords', ' ENGLISH ,keep_case,stopwords']) analyzer;
SELECT pg_temp.words('Für die Häuser', 'german, stopwords');
SELECT pg_temp.places('酒店的早餐 ok', 'chinese');
SELECT pg_temp.places('getUserName XMLParser utf8Reader 3F2A ÉcoleNormale', 'camel');
SELECT pg_temp.words(body, 'html, bbcode') FROM unnest(ARRAY[
    '[code]x[/code] <p>if a < b</p>', '<NA> x[i] a<b and c>d y[size] <ann@sample.org>',
    'x[i] [i]slanted[/i] [url=http://hidden]shown[/url] [quote="A B"]said[/QUOTE]',
    '<a href="x>y" download>link</a><BR/>line<td nowrap>cell', 'un<b>believ</b>able <b>one</b><i>two</i>',
    '<!DOCTYPE html><style>p {}</style><script>a<b</script><!-- no -->yes', 'a <script> tag <!-- open',
    'caf&eacute; &#20013;&#x6587; &lt;p&gt; AT&T &bogus; a&#0;b &#99999999;']) body;

-- A long word is cut between characters, and nothing has a cap.
SELECT octet_length(word), pos FROM invidx_tokenize(repeat('a', 2049) || ' x' || repeat('я', 600));
SELECT * FROM invidx_words(repeat('word ', 70000) || repeat('果', 70001));
SELECT max(pos), max(end_char) FROM invidx_tokenize(repeat('word ', 70000));
SELECT string_agg(word, '') = repeat('酒店的早餐', 1000) FROM invidx_tokenize(repeat('酒店的早餐', 1000), 'chinese');

-- Markup that is never closed is searched for once.
SELECT sum(count) FROM unnest(ARRAY['[b]', '[quote]', '<script>', '<!--a', '<a x="', '<a x=''"']) piece,
    invidx_words(repeat(piece, 100000), 'html, bbcode');

-- One call site with several analyzers, and one that is left in the middle of a text.
SELECT (SELECT (invidx_words(body, analyzer)).word LIMIT 1)
FROM (VALUES ('Dogs dogs', 'english'), ('Cats', 'whitespace')) t (body, analyzer);

\set VERBOSITY terse
SELECT invidx_words('a', 'klingon');
SELECT invidx_words('a', 'english, german');
SELECT invidx_words('a', 'english,,html');
\set VERBOSITY default

-- Stems and stop words are those of the server's dictionaries, in every language that it ships.
CREATE TEMP TABLE samples AS SELECT DISTINCT word FROM invidx_tokenize(
    'the running generalizations skies und häuser aufeinanderfolgenden donaudampfschifffahrtsgesellschaften
    les continuées hablábamos abbandonata bibliotecárias lichamelijke undervisningen klokkerne
    taloissamme házaknak kitaplarımızdan copiilor namuose pembelajaran bhfuil etxeetan cançons raamatutega
    и красивыми программистами градовима ανθρωποι المكتبات տներում लड़कियों घरहरूमा மரங்களில் קינדער',
    'keep_accents');
SELECT count(DISTINCT language) >= 28 AS all_languages,
    count(*) FILTER (WHERE theirs <> ARRAY[word]) > 200 AS many_changed,
    string_agg(language || ':' || word, ' ') FILTER (WHERE ours <> theirs) AS different
FROM (SELECT oid, left(dictname, -5) FROM pg_ts_dict WHERE dictname LIKE '%\_stem') d (oid, language), samples s,
    ts_lexize(oid, word) theirs,
    LATERAL (SELECT ARRAY(SELECT t.word FROM invidx_tokenize(s.word, language || ', keep_accents, stopwords') t)) o (ours);

-- A cached stem is the right one, while the cache grows and words replace each other.
SELECT count(*), count(*) FILTER (WHERE word <> (ts_lexize('english_stem', spelled[pos]))[1])
FROM (SELECT array_agg(left(repeat(translate(md5((i % 1500)::text), '0123456789', 'oiuyrstnlm'), 2), 5 + i % 1500 % 33)
        || (ARRAY['ing', 'ies', 'ational'])[1 + i % 3]) FROM generate_series(1, 3000) i) s (spelled),
    invidx_tokenize(array_to_string(spelled, ' '), 'english');

-- The vector and the portable path agree at every alignment, and so does the general reader,
-- which takes over wherever an invisible character touches the words.
SELECT setseed(0.25);
CREATE TEMP TABLE texts AS
SELECT repeat(' ', i % 67) || string_agg(pieces[1 + floor(random() ^ 3 * cardinality(pieces))], '') AS body
FROM generate_series(1, 268) i, generate_series(1, i * 3), (VALUES (ARRAY[
    ' ', 'a', 'Word', 'x', '. ', 'Z', '9', '++', '#', E'\n', '_', '@[`{', repeat('long', 70), '<b>', '&amp;', '[/i]',
    'é', U&'\0301', 'ß', '水', '果汁', '🍐', 'я', U&'\00A0'])) p (pieces)
GROUP BY i;
CREATE TEMP VIEW analyzed AS SELECT analyzer, body, pg_temp.places(body, analyzer)
FROM texts, unnest(ARRAY['standard', 'whitespace', 'keep_case', 'camel, html, bbcode']) analyzer;
CREATE TEMP TABLE vector AS TABLE analyzed;
SET invidx.enable_simd = off;
SELECT count(*), count(*) FILTER (WHERE v.places IS DISTINCT FROM a.places)
FROM vector v JOIN analyzed a USING (analyzer, body);
RESET invidx.enable_simd;
SELECT count(*) FROM texts
WHERE pg_temp.words(body) <> pg_temp.words(regexp_replace(body, '([ -~])(?=[ -~])', U&'\\1\FEFF', 'g'));
