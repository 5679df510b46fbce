"""The tuned constants of the default solver, each with its reason or the measurement behind it.

"Presidents" and "UN" are the benchmark's planted changes among dependent and independent documents.
"""

# The base
TOKENS_TO_LEARN_FROM = 40_000_000  # in plain passes; after fewer the vectors are still blurred
USES_TO_LEARN_FROM = 5000  # for the average word; a small vocabulary needs less text
MOST_PLAIN_PASSES = 20
ORDINARY_USES = 300  # a word with this many needs the usual five plain passes, a rarer one more, a commoner one fewer
RARITY_POWER = 0.3  # with one step size for all words, UN word similarity and analogies are 0.02 lower
NEED_RANGE = 0.3, 1.6  # times those five
MOST_REPEATS = 4.0  # plain passes that one can stand for; one pass for five costs 0.04 of word similarity

# Witnesses
FOLDS = 64  # witnesses are bundled into this many, at most 128; the test's cost grows with the square
MOST_ERAS = 12  # documents are linked within an era, which must be long enough to hold an author's run
PAIRS_OF_PARTS = 12_000_000  # compared in all, which takes about a second: 1,000 parts in each of 12 eras
PROFILE_COLUMNS = 2048  # the commonest words; rarer ones share their columns
DEPENDENCE_LEFT = (
    0.15  # presidents are alike from 0 to 0.3; at 0, real drift links all, and headlines lose 60% of finds
)
FEWEST_WITNESSES = 44  # linking stops here: with fewer, hardly any order of them is rare enough to count
HALVES_ALIKE = 0.75  # of the likeness within each; in real text, which shades off, it is seldom so high
STANDING_OUT = 2.0  # times the likeness of the era's other pairs, so that an era of one kind of text stays divided
SOURCES_PER_ERA = 6  # few enough to stand for authors, and enough to set three against three
SHORTEST_STRETCH = 200  # tokens, of a document that is cut; windows across a cut then share little

# Evidence
USES_PER_WORD = 2000  # UN loses no recall, and the work stops growing with the corpus
REACH = 5  # neighbours on each side; 3 and 8 find as much
FUNCTION_WORD_SHARE = 1e-2  # a neighbour this common counts for half; 0.001 costs UN 2 points of recall
RATE_PRIOR = 5.0  # uses; without the folds' rates, presidents lose 4 points of recall and have 12% false finds, not 7%
RATE_ERAS = 32  # finer than MOST_ERAS, as a change of frequency inside an era is only partly undone
DOCUMENT_LIKENESS = 0.3  # the correlation of two uses in one document: no document outweighs about three uses
WITNESS_LIKENESS = 0.2  # the same for one witness; 0.1 to 0.3 find as much, and the larger makes fewer false finds
MIDDLE_OF_TRIGRAM = 0.01  # its weight; at 1, a third of the words are found in two periods where nothing changed
STYLE_WORDS = 1000  # the styles that they give add 2 points of recall on presidents, and halve the false finds
STYLE_PRIOR = 10.0  # uses with no style, so that a fold with next to no text in an era gets none

# Significance
FEWEST_USES = 5  # on each side of a split, since an arrival is no change
FEWEST_FOLDS = 4  # two on each side are the least that can agree
LEAST_SKEWNESS = 0.3  # few folds can show none by chance, and a normal tail would be too light
USES_FOR_HALF_WEIGHT = 30  # in the allowance of false finds; adds 2 points of recall on presidents
CONFIRM_UP_TO = 0.25  # q-values above this cannot become finds, so they are not worth a second pass
SPILL_RATIO = 1.5  # a neighbour that changed this many times more is left out; at 3, "gulf" still moves "persian"

# Dependence that is left
PLACEBO_WORDS = 4000  # ten bands
WORDS_PER_BAND = 400  # of like frequency; their quartiles are then good to 0.06
SLIGHT_MIDDLE = 0.75  # with two or three eras, this much is always charged, for dependence that no cluster shows
SLIGHT_SPREAD = 1.1
FEWEST_TEXTS = 4  # with fewer that differ throughout, there are no q-values; 4 to 12 novels give no false finds
EVIDENT_INFLATION = 0.25  # four standard errors; two novels give 1.9
HERO_SHARE = 1.5e-3  # of a book's tokens, that the name of its main character has at least
LONGEST_STORY = 750_000  # tokens; a longer era with a common word of its own more likely has another spelling
ENOUGH_TEXTS = 24  # with fewer, finding nothing says little
LITTLE_TEXT = 200_000  # tokens; likewise

# Size, date and kind. The formula that queries need too has its constants in vectors/sizes.py.
USES_TO_MEASURE = 800  # of each word; their noise is then a fortieth of a noun's likeness
SIZE_WHITENING = 0.125  # usage graphs: 0.02 better than 0.25, which suits telling one word's senses apart
NEXT_WORD_AXES = 14  # with vectors of 100, the two next words then just fill 128 floats
NEXT_WORD_WEIGHT = 0.25  # planted changes gain 0.03 in average precision; above 0.3 usage graphs lose as much
USES_FOR_A_RARE_WORD = 50  # its vector from the base text adds 0.03 on usage graphs
USES_FOR_AN_ERA = 8000  # the error of its mean is then a thousandth of a noun's likeness
DRIFT_REMOVED = 0.7  # all of it helps German and Russian usage graphs by up to 0.09, but costs English 0.05
LEAST_DRIFT = 5e-5  # the variance between eras at which half of that is removed; usage graphs have 1e-4 to 4e-3
MOST_STRETCHES = 16  # of time, that a model keeps for each word: 400 bytes
DATE_LEVEL = 0.9
FREEDOM_SHARE = 0.4  # of the test's directions; with all, noise along the change itself cuts a drift into steps
WORDS_FOR_FREEDOM = 1000  # the commonest, whose directions are counted
SECOND_STEP = 3  # times its noise: about the most that chance gives a further step
USES_FOR_CAPITALS = 100_000  # enough to know the articles and prepositions
USES_READ_FOR_CAPITALS = 6, 40  # on each side of a change: at first, and then if the word has any capital
NAME_SHARE = 0.5  # of the uses on either side
ANNOUNCED_CAPITAL = 0.28  # in German novels names lie below 0.28 and nouns above 0.3; English names below 0.25
PHRASE_REACH = 2  # "rendezvous with destiny"
TEMPLATE_FORMS = 2
PHRASE_SHIFT = 0.2  # of the uses, that the phrase must gain or lose
EDGE_IN_PHRASE = 0.5  # the edge of the sentence counts so much towards that
LEFT_WITHOUT_PHRASE = 0.6  # of the change, in the other uses; with more, the word itself changed
OUTSIDE_PHRASE = 0.2  # of a side's uses; fewer say nothing of the word apart from the phrase
FEW_WITNESSES = 3.5  # in effect
LASTING = 0.4  # of the change, that must remain in the far half of each side
COMMON_LETTER = 5e-3  # of the tokens; a letter this common is a word, as "a" and "y" are, and no initial
BATCH_USES = 2**15  # measured at a time; each batch costs about a millisecond under the GIL
BATCH_USES_FOR_A_WORD = 4  # what its stretches cost in memory, whatever its uses
BATCHES_IN_A_TASK = 8  # on a cluster

# Selection and refit
CANDIDATE_PENALTY = 1.2  # low enough to miss little; elimination removes what it lets in by chance
MOST_CANDIDATES = 8
RAMP_GRID = 32  # a ramp starts and ends at one of about this many places
CHANCE_OF_EXTRA_CHANGE = 1e-4
RAMP_COST = 6.0  # as a chi-squared with one degree of freedom
# A knot's learning rate, summed over its uses, is what it needs to arrive; more would only add noise. Rare words
# stop short of it, and so stay near the base where their own evidence is thin.
SUMMED_RATE = 20.0
LARGEST_RATE = 0.02
MOST_REFIT_PERIODS = 400  # with more, neighbours are trained as one, which blurs a step by a 400th of the text at most
USES_TO_REFIT = 16_000  # of a word; the commonest UN words then have a cosine of 0.996 with a fit to all their uses
USES_OF_ALL_TO_REFIT = 50_000_000  # where very many words move they share these, down to USES_PER_WORD each
VISITS_FOR_A_KNOT = 1000  # one with fewer uses gets further passes, to average out the noise samples
MOST_PASSES = 4  # a rare UN word then has a cosine of 0.993 with a fit of 16; two larger ones give 0.986

# Heydays
HEYDAY_SHARPNESS = 1.0  # as if all uses fell in 1/e of the text; 0.25 adds under 0.01 on UN analogies
HEYDAY_PASSES = 2  # from 1 to 4, UN analogies gain only 0.01
