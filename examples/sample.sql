-- A tiny forum, for trying invidx and for the examples in the manual.
CREATE TABLE posts (
    id     integer PRIMARY KEY,
    board  text NOT NULL,
    posted date NOT NULL,
    title  text NOT NULL,
    body   text
);

INSERT INTO posts VALUES
    (1, 'help', '2024-01-08', 'Hello', 'Hello everyone, hello from a new user.'),
    (2, 'models', '2024-01-15', 'Mixed model with lme', 'How do I fit a mixed model with lme? My model has two random effects.'),
    (3, 'models', '2024-01-16', 'Re: Mixed model with lme', 'Use nlme for a mixed model with correlated errors.'),
    (4, 'models', '2024-02-02', 'Logistic regression', 'The regression model gives mixed results when I regress on age.'),
    (5, 'help', '2024-02-20', 'Reading a file on Windows', 'read.csv(file) fails on Windows, and my data frame is empty.'),
    (6, 'help', '2024-02-21', 'Re: Reading a file on Windows', 'Check the path of the file, then print the dataframe.'),
    (7, 'graphics', '2024-03-05', 'Saving a plot', 'The plot of my regression is saved as foo.png, but <b>foo.png</b> is blank if a < b.'),
    (8, 'devel', '2024-03-18', 'Calling C++', 'Calling getUserName from C++ ends with exit code -12 after build --verbose.'),
    (9, 'devel', '2024-04-01', 'Connection refused', 'The server at 10.0.0.1 refuses connections since attempt_0011_m_000003.'),
    (10, 'travel', '2024-04-12', '酒店', '酒店的早餐很好，有很多水果。'),
    (11, 'travel', '2024-04-13', 'Café an der Straße', 'Das Café in der Großen Straße öffnet um 10 Uhr.'),
    (12, 'devel', '2024-05-06', '倒排索引', 'An inverted index (倒排索引) lists the posts that hold each word.');
