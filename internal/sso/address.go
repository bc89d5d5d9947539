package sso

// verifiedAddress returns the e-mail address that the provider vouches for, or "". That of a private Google account
// does not count, since it outlives its owner's job.
func (c Config) verifiedAddress(claimed claims) string {
	if !claimed.flag("email_verified") || (c.Issuer == googleIssuer && claimed.text("hd") == "") {
		return ""
	}
	return claimed.text("email")
}
