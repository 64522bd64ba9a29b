\echo Use "CREATE EXTENSION invidx" to load this file. \quit
