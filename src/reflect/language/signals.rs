//! The cues by which a sentence shows what it is. They are English, with the commonest of a few
//! other languages; a comment on a refused tool and a typed answer count in any language.

use std::sync::LazyLock;

use regex::RegexSet;

use super::prose::topic_words;
use crate::transcript::{Message, Voice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Objection,
    Rule,
    Deferral,
    Choice,
    Tradeoff,
    /// A change put as a question: "can we…".
    Proposal,
    /// Another way, put forward as the better: "maybe…", "I'd go with…".
    Suggestion,
    /// Thinking aloud: "what if…", "I wonder…".
    Doubt,
    Chore,
    Assent,
}

/// Matched against lower case. `\b` is ASCII's, which keeps the search on its fast path.
const CUES: [(Cue, &str); 10] = [
    (
        Cue::Objection,
        r"^((oh|hmm+|ok|okay),? )?(no|nope|nah|wait|stop|again|actually)\b[,.!: -]|\b(not (correct|right|true|what|how|quite|needed|helpful|like)|(is|that's|you're|are|it's|was) (wrong|incorrect)|instead|rather than|i (said|told you|asked|thought|(\w+ )?meant)|(^|please |and |but |, )(don't|dont|do not) \w+|there('s| is) already|change (in|of) plan|(we|you) (didn't|did not|haven't)|(don't|dont|do not|shouldn't|should not) (use|add|do|want|need|like|make|put|change|remove|touch|create|think|run|write|commit|push|edit|be|have|delete)|too? (long|large|big|much|many|complex|complicated|verbose|hard)|you (forgot|missed|broke|didn't|have old|should have|keep)|no need|let's (not|avoid)|(why|how come) (did|are|do|would) (you|we)|i can't see any|get rid of|poorly|doesn't make sense)\b|^(nein|non|não|нет)[,. ]|\b(stattdessen|en lugar de|en vez de|au lieu de|em vez de)\b|不对|不要|错了|違う|ではなく|вместо|неправильно",
    ),
    (
        Cue::Rule,
        r"(^|[,:;-] |\b(please|and|but|also|you|we|i|i'd|would|really|personally|should|must|no|ok|okay|btw|way|remember) )(always|never|prefer) \w+|\b(on purpose|deliberately|intentionally|(^|is |was |'s )intentional|better not to|should(n't| not) ever|from now on|going forward|in (the )?future,|as a rule|the rules? (is|are)|our convention|remember (to|that)|keep in mind|every time|whenever|don't ever|i (hate|dislike)|we (only|don't) use|immer|niemals|siempre|nunca|toujours|jamais|sempre)\b|总是|永远|以后|必ず|常に|всегда|никогда",
    ),
    (
        Cue::Deferral,
        r"\b(later|after this\W*$|todo|in (the )?future|for (the|a) future|future (work|enhancement|consideration|improvement)|(a|as|for|in) (\w+ )?follow[- ]?up|^follow[- ]?up|eventually|some ?day|at some point|another (pr|time|day|branch)|(separate|future|next) (pr|issue|phase|ticket|release|session|sprint|week)|defer|postpone|park (it|that|this)|revisit|out of scope|backlog|(open|file|add|create|make) an? (\w+ )?(issue|ticket)|(to|on) (an?|the|our) (\w+ )?list|not (now|yet|today)|(come|circle) back|remind me|down the (road|line)|if we (ever|would want|wanted)|by the way|btw|side note|don't (let me )?forget|más tarde|plus tard|mais tarde)\b|später|稍后|暂时|後で|позже",
    ),
    (
        Cue::Choice,
        r"\b(let's|lets|let us|always|never|prefer|i like|must not|make sure|for now|i feel|feels? like|we (should|need|want|also want|also need|really need|can|could|will|have to|decided)|we'll|i (think|want|would|vote|decided)|i'd|i('m| am) (also )?thinking|thinking of|go with|going with|option [0-9a-d]|should (be|not|just|only|also|always|have|go|stay)|needs? to be|only (if|when)|decision|stick (with|to)|switch to|makes? more sense|sounds (better|good)|is (fine|acceptable|enough)|there is also|i('m| am) using|we (use|no longer))\b",
    ),
    (
        Cue::Tradeoff,
        r"\b(trade-?offs?|downside|on the other hand|at the (cost|expense) of|worth (it|the)|pros and cons|not sure (if|whether|about|which)|undecided|torn between|the risk|worrie[sd])\b",
    ),
    (
        Cue::Proposal,
        r"\b((can|could|should|shall|can't|couldn't|shouldn't) (we|it|this|that|the|they)|any chance|is it possible|are we able|how about|what about|why not|would it (be|make)|wouldn't it|do we (even |really |still )?need|doesn't \w+ (know|have|already)|isn't (it|that|this|there))\b",
    ),
    (
        Cue::Suggestion,
        r"\b(maybe|perhaps|better|cleaner|simpler|i('d| would) (go|suggest|rather|say|call)|i (suggest|favou?r|agree with))\b",
    ),
    (
        Cue::Doubt,
        r"\b(what (happens )?if|what happens (when|now)|i wonder|in theory|are (we|you) sure|i guess|the (tricky part|alternative)|brings up|unless i|i still don'?t|concern|edge cases?|scenarios?)\b",
    ),
    (
        Cue::Chore,
        r"\b(commit|push|pull|rebase|merge|stash|check ?out|(open|create|make|update) (a |the )?(draft )?(pr|pull request)|pr description|(back|switch) to (main|master)|re-?run|run (the |all )?(tests?|lint)|re-?test|continue|resume|try (that |it )?again|get going|next (one|item|step|area)|take a look|move on)\b",
    ),
    (
        Cue::Assent,
        r"^(yes|yeah|yep|yup|ok|okay|sure|agreed|do (it|this|that)|go (ahead|for it)|sounds good|(let's|lets) do (it|this|that)|option|[0-9a-d]([.)]|$))",
    ),
];

pub fn folded(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

pub fn with_ascii_classes(pattern: &str) -> String {
    pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[[:word:]]").replace(r"\W", "[[:^word:]]")
}

/// Whether the text, in lower case, matches a pattern that is compiled on first use.
macro_rules! says {
    ($text:expr, $pattern:expr) => {{
        use $crate::reflect::language::signals::{folded, with_ascii_classes};
        $crate::text::regex!(&with_ascii_classes($pattern)).is_match(&folded($text))
    }};
}
pub(super) use says;

pub fn cues_in(sentence: &str) -> Vec<Cue> {
    static ALL: LazyLock<RegexSet> = LazyLock::new(|| {
        let patterns = CUES.map(|(_, pattern)| with_ascii_classes(pattern));
        RegexSet::new(patterns).expect("the patterns in the source are valid")
    });
    let mut cues: Vec<_> = ALL.matches(&folded(sentence)).iter().map(|at| CUES[at].0).collect();
    if cues.contains(&Cue::Rule) && only_describes(sentence) {
        cues.retain(|cue| *cue != Cue::Rule);
    }
    // "Let's commit this" chooses nothing, but "never push to main" is a rule.
    if cues.contains(&Cue::Chore) && topic_words(sentence).len() <= 5 {
        cues.retain(|cue| !matches!(cue, Cue::Choice | Cue::Proposal));
    }
    cues
}

/// "It always fails" and "we never tested it" tell how things are, and "I prefer that" only picks.
pub fn only_describes(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(never ?mind|the later|(can|could) always|will (\w+ )?(always|never)|prefer (that|this|it|option|the|you|[0-9]+))\b|\b(always|never) (the|an?|\w+(ed|ing|[^s]s)|been|had|got|saw|seen|heard|thought|knew|ran|did|was)\b"
    )
}

/// Whether the user only carried the text over, from a review bot or from another agent.
pub fn is_forwarded(message: &str) -> bool {
    is_copied_from_an_agent(message)
        || says!(
            &message[..message.floor_char_boundary(300)],
            r"\b(low|medium|high) severity\b|^\W*\[p[0-3]\]"
        )
}

/// An agent's terminal wraps what it says, and indents every line. The first may have been trimmed.
fn is_copied_from_an_agent(message: &str) -> bool {
    let lines: Vec<_> = message.lines().skip(1).filter(|line| !line.trim().is_empty()).collect();
    // It begins inside one sentence and goes on into the next, which no typed list does.
    let has_wrapped_line = crate::text::regex!(r"(?m)^  [a-z].*\. [A-Z]").is_match(message);
    has_wrapped_line && lines.len() >= 4 && lines.iter().all(|line| line.starts_with("  "))
}

/// Whether the text reads as a review that was pasted in: it grades findings, or cites lines of code.
pub fn is_review(message: &str) -> bool {
    message.len() > 300
        && says!(
            &message[..message.floor_char_boundary(1500)],
            r"\b(high|medium|low)[:)]|\.[a-z]{1,4}:[0-9]|\bfindings\b|\. consider \w+ing"
        )
}

/// Whether the text reports that something is broken, which is a task and not a correction.
pub fn is_bug_report(sentence: &str) -> bool {
    says!(sentence, r"\b(bug|fail(s|ed|ing)?|error|broken|doesn't (seem to )?work|not working)\b")
}

/// Whether the sentence only supposes: "if we add that later, would it work?"
pub fn supposes(sentence: &str) -> bool {
    says!(sentence, r"^((and|but|so|like|question:|q:) )*(what )?(if|when|will|would)\b")
}

/// Whether the sentence needs what was said before it: "don't do that".
pub fn points_back(sentence: &str) -> bool {
    topic_words(sentence).len() < 2 || says!(sentence, r"\b(this|that|it|these|those|them)\b")
}

/// "Can you fix it?" asks for work, not for an answer.
pub fn is_an_order(sentence: &str) -> bool {
    says!(sentence, r"\b(can|could|would|will) you\b|\bplease\b")
}

/// Whether a short reply takes one of several options: "option 2", "the second".
pub fn picks(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(option|approach) [0-9a-d]\b|\b(do|implement|fix|go with) #?[0-9]\b|\bthe (first|second|third|former|latter)\b|^[a-d1-9][.)]"
    )
}

/// Whether the user only picked how the conversation goes on.
pub fn is_steering(message: &Message) -> bool {
    message.voice == Voice::Choice
        && (says!(
            &message.text,
            r"^(you decide|next|done|continue|proceed|skip|yes\b|looks good|approve)"
        ) || says!(
            message.asked.as_deref().unwrap_or_default(),
            r"\b(what would you like to do|to discuss|ready to|more questions|proceed|next)\b"
        ))
}
