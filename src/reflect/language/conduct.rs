//! Words on how the agent should work, as against what it should build.
//!
//! These are the commonest loss. The agent obeys, no file shows why, and the next conversation has
//! to be told again. They seldom say "always": they name a step of the work, and a way to do it.

use super::prose::topic_words;
use super::signals::says;
use crate::text::regex;

/// A longer sentence has a step and a way in it by chance.
const MAX_BYTES: usize = 240;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conduct {
    #[default]
    No,
    /// It may as well be an order for this once.
    Perhaps,
    Clearly,
}

/// What is known of a sentence besides its words.
#[derive(Clone, Copy)]
pub struct Circumstances {
    /// It has the cue of an objection, a rule, a choice or a proposal.
    pub directs: bool,
    /// The user stopped the agent to say it, or the agent gave way.
    pub steers: bool,
}

pub fn of(sentence: &str, Circumstances { directs, steers }: Circumstances) -> Conduct {
    if sentence.len() > MAX_BYTES {
        return Conduct::No;
    }
    let is_order = || directs || is_imperative(sentence);
    let of_a_step = names_a_step(sentence);
    if grants(sentence) || habit(sentence).is_some() || names_a_manner(sentence) && is_order() {
        Conduct::Clearly
    } else if of_a_step && says_how(sentence) {
        if steers || is_order() { Conduct::Clearly } else { Conduct::Perhaps }
    } else if of_a_step && qualifies(sentence) && (steers || is_imperative(sentence)) {
        Conduct::Perhaps
    } else {
        Conduct::No
    }
}

/// The common way of working that a sentence asks for. People word these anew each time.
pub fn habit(sentence: &str) -> Option<&'static str> {
    // `/tdd` starts a command, and asks for nothing beyond this turn.
    let sentence = &regex!(r"(?:^| )/[\w:-]+").replace_all(sentence, "");
    let is_negative = says!(sentence, r"\b(don't|dont|do not|never|stop|avoid|no|without)\b");
    let habits = [
        (
            "tests first",
            !is_negative
                && says!(
                    sentence,
                    r"\b(tdd([ ,.;:!?)]|$)|(tdd|test)[- ]driven\b|((writ|add|creat)\w* (\w+ ){0,3}tests? (\w+ ){0,2}first|do (the )?tests first|(^|, )tests? first|(first|start by|start with) (\w+ ){0,2}(failing tests?|writ\w+ (\w+ ){0,2}tests?))\b)"
                ),
        ),
        (
            "small commits",
            !is_negative
                && says!(
                    sentence,
                    r"\b(commit(ting)? (\w+ ){0,3}(as you go|on the go|in between|after (each|every) (step|task|change|phase|fix|item))|(make|use|do|in|into|as|prefer|with) (individual|separate|small|atomic|meaningful) commits)\b"
                ),
        ),
        (
            "no amending",
            says!(sentence, r"\b(don't|dont|do not|never|stop|avoid) (\w+ )?(amend|force[- ]push)"),
        ),
        (
            "no attribution",
            is_negative && says!(sentence, r"\bco-?author") && !says!(sentence, r"\bforget\b"),
        ),
        (
            "short answers",
            says!(
                sentence,
                r"\bkeep (your |the )?(answers|replies|responses|summaries) (short|brief|concise)"
            ),
        ),
        ("attribution", says!(sentence, r"\byourself as (an? )?co-?author")),
        ("british spelling", !is_negative && says!(sentence, r"\b(british|uk) (spelling|english)")),
        ("no emoji", is_negative && says!(sentence, r"\bemojis?\b")),
        ("no dashes", is_negative && says!(sentence, r"\bem.?dash")),
        (
            "fewer comments",
            says!(
                sentence,
                r"\b(too many|fewer|(don't|dont|do not|didn't|stop|avoid) (add|writ)\w*( \w+)?) comments\b"
            ),
        ),
    ];
    habits.into_iter().find(|(_, is_asked)| *is_asked).map(|(habit, _)| habit)
}

/// Whether it tells the agent how to work, and neither asks, supposes nor orders the next steps.
pub fn is_plain_order(sentence: &str) -> bool {
    let is_of_this_work = says!(
        sentence,
        r"^(but |and |like )*(check )?(if|whether|when|question|q|why|did|have)\b|\b(commit|split|keep|check|push|amend|make) (this|these|that|those|it|both|the last|\S+\.\w+)\b|\b(if you need|go ahead|the reply|more questions|(last|recent) (\w+ ){0,2}commits)\b|@\S+/"
    );
    // Out of its conversation, nobody would know what it is about.
    let points_back =
        says!(sentence, r"^(\w+ (them|these|those|it)|there (is|are))\b|\b(above|below)\b");
    let is_for_now = says!(sentence, r"\?|\b(first|this|these|that|it|one)\W*$");
    let is_order = is_imperative(sentence)
        || says!(
            sentence,
            r"^((oh|also|and|no|btw),? )*(i('d)? (\w+ )?prefer|prefer|remember|feel free|it's (fine|ok))\b"
        );
    let is_of_conduct = grants(sentence)
        || names_a_manner(sentence)
        || names_a_step(sentence) && says_how(sentence);
    let is_the_task = says!(sentence, r"^implement\b");
    let is_stated = !is_for_now && !is_the_task && is_order && is_of_conduct;
    sentence.len() <= 160
        && !is_of_this_work
        && !points_back
        && (habit(sentence).is_some() || is_stated)
}

/// Whether it is a plain order that would hold for other work too: a habit, a style, a thing for
/// every time, or a ban. "Use the review skill" and "don't commit" are mostly for this once.
pub fn holds_for_other_work(sentence: &str) -> bool {
    let is_for_every_time = says!(
        sentence,
        r"\b((not|n't) .*(every|each) time|(instead of|not) .*(where|when|whenever|wherever) possible|(keep|to|after) (each|every) (commit|pr|step))\b"
    );
    let opens_with_a_ban = says!(
        sentence,
        r"^((oh|yes|ok|no|also|and|but|please)\W+)*(don't|dont|do not|stop|avoid) "
    ) && topic_words(sentence).len() >= 2
        && names_a_step(sentence)
        && !says!(
            sentence,
            r"\b(let's|lets|yet|for now|this time|ask again|want to)\b|\bstop\b.*\b(un)?till?\b|(not|n't) ((commit|push|merge|stage|amend)(,| or| and|, or)? ?)+(\W*$|[—-] )"
        );
    // A longer sentence, or one that opens with other talk, has such words by chance.
    let is_only_the_order =
        sentence.len() <= 125 && !says!(sentence, r"^(so|new|the|how|what|there)\b");
    // A heading or a remark may name a habit too.
    let asks = is_imperative(sentence)
        || says!(
            sentence,
            r"\b((can|could) (you|we)|don't|dont|no|(be|make) sure|ensure|remember)\b"
        );
    is_plain_order(sentence)
        && asks
        && is_only_the_order
        && (habit(sentence).is_some() && !says!(sentence, r"\bis (fine|ok|okay|enough)\b")
            || names_a_style(sentence)
            || is_for_every_time
            || opens_with_a_ban)
}

/// Whether it objects to one of the common habits, in words that are not about one piece of work:
/// "Stop adding emojis".
pub fn objects_to_a_habit(sentence: &str) -> bool {
    let objects = says!(
        sentence,
        r"^((no|also|and|please)\W+)*(stop \w+ing|i('d| would) (rather|prefer) you (didn't|not)|keep your)\b"
    );
    objects && habit(sentence).is_some()
}

/// Whether it only has the agent start a skill, which is a task however often it is given.
pub fn starts_a_skill(sentence: &str) -> bool {
    says!(sentence, r"\bskills?\b") && habit(sentence).is_none()
}

/// Whether it names a step or a manner of the work, or a command to run.
pub fn is_about_working(sentence: &str) -> bool {
    names_a_step(sentence)
        || names_a_manner(sentence)
        || says!(sentence, r"\b(run|ask|install|me|diffs?|answer|reply|respond)\b")
}

/// Whether it says what is not to be used or done, as a correction does.
pub fn rules_out(sentence: &str) -> bool {
    says!(
        sentence,
        r"(^|[,:;-] |\b(please|and|but) )(don't|dont|do not|stop|avoid) (us|add|writ|put|creat|mock|edit|includ|hard-?cod|leav)\w* \w+|(^|[,:;-] |please )use .*\b(instead of|rather than|not) \w+|\bi('d)? prefer \w+"
    )
}

/// What the agent may do, has at hand, or is to bear in mind.
fn grants(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b((it's|it is|that's|is) (fine|ok|okay) to|feel free to|i('m| am) (fine|ok|okay) (with|\w+ing)|(remember|forget) to|(where|when|whenever|wherever) possible|you (don't |dont |do not )?have access|(only|don't) (stop|ask)|without asking|ask (me )?(first|before)|no need to ask)\b"
    )
}

/// How code or prose is to be written.
fn names_a_style(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(our|existing|naming|coding|same|\w+'s|follow( the)?) conventions?\b|\b((code|coding|test|existing|our|house) style|style (guide|should)|spelling|jargon|idiomatic|(code|inline|many) comments|commit messages|emojis|em.?dash(es)?|too verbose|(use|prefer|no) tabs|tabs (not|over|instead|for)|(long|wrap) lines|line breaks|code quality([.,]|$| (is|should|matters))|co-author\w*)\b"
    )
}

/// A way of working, or who is to do the work.
fn names_a_manner(sentence: &str) -> bool {
    names_a_style(sentence)
        || says!(
            sentence,
            r"\b((same|that|this) style|tdd|\w+[- ]driven|concise(ly)?|tone|mocks|mocking|(to|follow) (the|our|this) workflow|(match|follow|consistent with|keep) the existing|(use|using|with|in an?|prefer) (\w+ ){0,5}(skills?|sub-?agents?|review agents?))\b"
        )
}

fn names_a_step(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(tests?|commit(s|ting)?|check (it|this|that|them) in|amend\w*|squash\w*|rebas(e|ing)|push(ing)?|prs?|pull requests?|review(s|ing)?|worktrees?|branch|changelog|lint\w*)\b"
    )
}

/// When, how often, in what portions, or not at all.
fn says_how(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b((tests?|review|lint) (\w+ )?first|first (\w+ ){1,4}tests?|as you go|on the go|(commit|test|review)\w* (\w+ ){0,3}in (between|the meantime)|(after|before) (each|every)|(each|every) (commit|pr|step|time)|before (making|starting|you start)|before (you |we |i )?(\w+ly )?(commit|push|merg)\w*|(individual|separate|small|atomic) (commits|prs)|(don't|dont|do not|never|stop|avoid|not|sense to) (\w+ ){0,2}(commit|amend|push|squash|rebase|check (it|this|that|them) in|run|skip)\w*|(no|didn't (\w+ ){1,4}any|write) tests|tests? (is|are) (fine|enough))\b"
    )
}

/// Any word that makes an order more than its step.
fn qualifies(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(first|before|each|every|without|directly|if possible|when we|meaningful|so we don't|let's not|also needs?|any new)\b"
    )
}

/// Whether it begins with a verb of working, as against the subject of a report.
pub fn opens_with_an_order(clause: &str) -> bool {
    says!(
        clause,
        r"^(please )?(always|never|don't|do|use|write|add|keep|make|follow|run|avoid|commit|check|ask|tell|let|update|read|look|suggest|reply|remember|(re)?(generate|build|base)|bump|start|test|review|push|put|explain|verify)\b"
    )
}

fn is_imperative(sentence: &str) -> bool {
    says!(
        sentence,
        r"(^|[,:;-] |\b(and|but|also|then|now|just) )(use|write|add|keep|make|do|don't|match|follow|prefer|review|run|avoid|stop|commit|rebase|check|reply|let's)\b|\bplease\b|^(can't|couldn't|why (not|don't))\b"
    )
}
