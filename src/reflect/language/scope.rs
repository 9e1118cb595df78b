//! For how long the user's words are meant.

use super::conduct;
use super::signals::says;
use crate::text::regex;

/// Whether it says that it holds from now on, always, or on every occasion of some kind.
pub fn is_general(sentence: &str) -> bool {
    holds_everywhere(sentence) || is_for_every_occasion(sentence)
}

/// Whether it is general with no condition, so that it can take another order's place.
pub fn holds_everywhere(sentence: &str) -> bool {
    (has_lasting_words(sentence) || states_a_custom(sentence)) && !only_looks_ahead(sentence)
}

/// Whether it speaks of later work, or of the whole project, in so many words.
pub fn looks_past_this_work(sentence: &str) -> bool {
    says!(
        sentence,
        r"\b(from (now|here) on|going forward|future|next time|as a (\w+ )?rule|remember|convention|policy|house style|in (this|our|the) (repo|project|codebase))"
    )
}

/// "In future we can…" and "…so that it works going forward" order nothing for later.
fn only_looks_ahead(sentence: &str) -> bool {
    says!(
        sentence,
        r"\bin (the )?future,? (we|i|it|this|that|there|they|(an?|the) \w+) ?(can|could|may|might|will|would|is|are|'ll|'s|want that|('d like|want) to (add|build|have|support))\b|^for future reference\W+(the|this|it|there)\b|\b(so|(he|she|it|they) (will|would))\b.+\b(going forward|from now on)\W*$"
    ) && !says!(sentence, r"^\W*(please )?(always|never)\b")
}

fn has_lasting_words(sentence: &str) -> bool {
    says!(
        sentence,
        r"(?x) ^((no|also|and|oh|ok|okay|please|remember|btw|by\ the\ way|one\ more\ thing|important|note|rule|actually)[,.:!]?\ )*
            ( ((we|you)\ (should|must)\ )?(always|never|don't\ ever|do\ not\ ever)\ \w+
            | (in\ this\ (repo|project|codebase),?\ )?we\ (always|never|only|don't)\ (use|write|keep|put|commit|push|merge|squash|rebase|name|store|pin|mock|allow|prefer)\b
            | (make\ sure|be\ sure|ensure|remember)\ (that\ )?(to|you)\ (always|never)\ \w+
            | i\ (always|never)\ want\ you\ to\b
            | (from\ (now|here)\ on(\ out)?|going\ forward|as\ a\ (standing\ |general\ )?rule|in\ (the\ )?future|for\ future\ reference)\b[,:]?\ ([^w]|w[^i])
            | in\ general,?\ (always|never|prefer|avoid|use|don't)\b
            | i\ ((always|never|generally|usually)\ (want|prefer|like)|prefer)\b
            | (our|the)\ (convention|house\ rule|policy)\ (here\ )?is\b )
        | \b(from\ now\ on|going\ forward|in\ (all\ )?future\ (sessions|conversations))\W*$
        | .{20}\bremember\ (this|that)\ for\b"
    )
}

/// "Whenever you touch the schema, regenerate the types", and its like.
fn is_for_every_occasion(sentence: &str) -> bool {
    let occasion = regex!(
        r"(?xi) ^(?:(?:also|and|oh|ok|okay|please|btw|note\ that)[,.:!]?\ )*
          (?: (?:whenever|(?:every|each|any|next)\ time)\ you\ [^,]+, | next\ time,? | when\ (?:you|\w+ing\ ).*?(?<ends>\ (?:always|never)) )\ (?<order>.+)"
    );
    let names_the_occasion = occasion.captures(sentence).is_some_and(|found| {
        found.name("ends").is_some() || conduct::opens_with_an_order(&found["order"])
    });
    let has_no_end = says!(
        sentence,
        r"^(no|don't|do not) .{8,}, ever\W*$|, so (always|never) (edit|change|touch|run|use|commit)\b|^(please )?(always )?ask( me)? (first )?before \w+ing (any|an?|new)\b"
    );
    let is_said_again = says!(
        sentence,
        r"^(how many times (do|must) i|i keep (telling|reminding) you|for the (last|\w+th) time)\b.*[,:] (use|don't|do not|stop|never|always|run|write)\b"
    );
    names_the_occasion || has_no_end || is_said_again
}

/// "In this project we use tabs", "Use pnpm in this repo".
fn states_a_custom(sentence: &str) -> bool {
    says!(
        sentence,
        r"(?x) ^in\ (this|our)\ (repo|repository|project|codebase),?\ (we\ |please\ )?(always\ |never\ |only\ |don't\ )?(use|write|prefer|keep|name)\b
        | ^((no|also|please)[,.]?\ )*(we\ )?(don't\ |do\ not\ |only\ )?use\ (\S+\ ){1,4}in\ (this|our)\ (repo|repository|project|codebase)(\W*$|,?\ (not|instead|rather)\b)
        | \b(that's|that\ is|it's)\ (our|the)\ (house\ (style|rule)|convention|policy)\W*$"
    )
}

/// Whether it names something, and says in so many words that the user will come back to it.
/// "Let's revisit the plan" means now, and "we'll do that later" is lost on whoever was not there.
pub fn puts_off(sentence: &str) -> bool {
    let postpones = says!(
        sentence,
        r"\b(let's|lets|we (should|can|could|will|need to|have to)|we'll|i'll) (\w+ ){1,3}(the|our|my) ([\w-]+ ){1,6}(later|(in|as|for) (an? )?(separate|another|follow-?up|future|later)|at some point|eventually)\b|\b(remind me|don't let me forget) to \w+ (the|our|my) \w+"
    );
    postpones
        && sentence.len() <= 120
        && !says!(
            sentence,
            r"\?|^(but |and )?(if|when|maybe|perhaps)\b|\b(let's|lets) \w+ (this|that|it)\b|\bthe (other|rest|next|stuff|things?|details)\b"
        )
}

/// Hedged, asked, or meant for a while or for the work in hand.
pub fn is_bounded(sentence: &str) -> bool {
    // The "until" of "always wait until…" ends the waiting, and not the order.
    says!(
        &regex!(r"(?i)\bwait (un)?till?\b").replace(sentence, "wait"),
        r"\?|\[redacted\]|\b(maybe|perhaps|might|probably|i guess|i think|not sure|for now|yet|going to (sleep|bed)|today|tonight|tomorrow|until|till|this (time|once|pr|task|branch|session|one|case|change|week|sprint|morning|afternoon)|(mon|tues|wednes|thurs|fri)day\b|(use|do|keep) (\w+ ){1,2}for this|prefer (that )?we|just kidding)\b|(n't|not) (write|change|edit|modify) (any )?(code|anything)(\W*$| or )|\w here\W*$"
    )
}

/// The number of a ticket, a step or a finding ties an order to one task.
pub fn has_a_number(sentence: &str) -> bool {
    says!(sentence, r"[ #][0-9]+([ ,.]|$)")
}
